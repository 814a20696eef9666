# Database for the staging environment
region: eu-west-1
cidr: 10.40.0.0/24
subnets: [private-a]
encrypted: false
flowLogs: true
openPorts: [22, 5432]
